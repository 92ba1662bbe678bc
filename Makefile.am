include $(srcdir)/sources.am

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-format-truncation
if WERROR
AM_CFLAGS += -Werror
endif
ARFLAGS = cr
AM_LDFLAGS = -Wl,--as-needed
LDADD = libweir.a $(LIBRARY_LIBS) -lm

bin_PROGRAMS = weir
weir_SOURCES = src/main.c

noinst_LIBRARIES = libweir.a
libweir_a_SOURCES = $(library_sources)
nodist_libweir_a_SOURCES = embedded_files.c

embedded_files.c: $(embedded_files) scripts/embed sources.am
	$(AM_V_GEN)$(srcdir)/scripts/embed $(srcdir) $(embedded_files) >$@.tmp && mv $@.tmp $@

if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
TESTS = $(unit_tests)
LDADD += $(CMOCKA_LIBS)
endif

.PHONY: unit-tests
unit-tests: $(check_PROGRAMS)

CLEANFILES = embedded_files.c
EXTRA_DIST = $(embedded_files) $(other_files) README.md
