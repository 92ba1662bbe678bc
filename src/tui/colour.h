/* The 256 colours of a terminal, and the nearest of them to any other. */
#pragma once

#include <stdint.h>

/* 0xRRGGBB, as xterm has it. */
uint32_t colour_rgb(int index);
/* An index from 16 on: unlike the first 16, those look the same in every terminal. */
int colour_from_rgb(uint32_t rgb);
/* The nearest of the eight basic colours. */
int colour_basic(int index);
