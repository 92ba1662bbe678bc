#include "colour.h"

#include <limits.h>

uint32_t colour_rgb(int index)
{
    static const uint32_t named[] = { 0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                      0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                      0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff };
    static const uint32_t levels[] = { 0, 95, 135, 175, 215, 255 };
    if (index < 16)
        return named[index];
    if (index >= 232)
        return (uint32_t)(8 + 10 * (index - 232)) * 0x010101;
    index -= 16;
    return levels[index / 36] << 16 | levels[index / 6 % 6] << 8 | levels[index % 6];
}

static int colour_nearest(uint32_t rgb, int first, int end)
{
    int best = first, best_distance = INT_MAX;
    for (int index = first; index < end; index++) {
        uint32_t other = colour_rgb(index);
        int distance = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            int difference = (int)(rgb >> shift & 0xff) - (int)(other >> shift & 0xff);
            distance += difference * difference;
        }
        if (distance < best_distance) {
            best = index;
            best_distance = distance;
        }
    }
    return best;
}

int colour_from_rgb(uint32_t rgb)
{
    return colour_nearest(rgb, 16, 256);
}

int colour_basic(int index)
{
    return index < 16 ? index % 8 : colour_nearest(colour_rgb(index), 0, 8);
}
