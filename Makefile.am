include $(srcdir)/sources.am

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-format-truncation -Wno-unknown-warning-option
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

# The sandbox's first process travels inside weir, so that nothing has to find it.
noinst_PROGRAMS = keeper
keeper_SOURCES = $(keeper_sources)
keeper_LDADD =
keeper_LDFLAGS = -s

embedded_files.c: $(embedded_files) keeper scripts/embed sources.am
	$(AM_V_GEN)$(srcdir)/scripts/embed $(srcdir) $(embedded_files) "$(abs_builddir)/keeper" >$@

man_MANS = weir.1 weir.5
command_pages = docs/commands.md docs/keys.md
file_pages = docs/workflow-file.md docs/nodes.md docs/expressions.md docs/scheduling.md

weir.1: $(command_pages) scripts/make-man
	$(AM_V_GEN)(cd $(srcdir) && scripts/make-man 1 'draw and run workflows' $(command_pages)) >$@
weir.5: $(file_pages) scripts/make-man
	$(AM_V_GEN)(cd $(srcdir) && scripts/make-man 5 'the workflow file' $(file_pages)) >$@

dist_doc_DATA = README.md CHANGELOG.md
manualdir = $(docdir)/docs
dist_manual_DATA = $(manual_files)
nobase_dist_pkgdata_DATA = $(shared_files)
nobase_dist_pkgdata_SCRIPTS = $(shared_scripts)

bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
fishdir = $(datadir)/fish/vendor_completions.d
pkgdata_DATA = weir.schema.json
bash_DATA = completions/weir
zsh_DATA = completions/_weir
fish_DATA = completions/weir.fish

weir.schema.json: weir
	$(AM_V_GEN)./weir schema >$@
completions/weir: weir
	$(AM_V_GEN)$(MKDIR_P) completions && ./weir completions bash >$@
completions/_weir: weir
	$(AM_V_GEN)$(MKDIR_P) completions && ./weir completions zsh >$@
completions/weir.fish: weir
	$(AM_V_GEN)$(MKDIR_P) completions && ./weir completions fish >$@

check_PROGRAMS = scripts/reference
if HAVE_CMOCKA
check_PROGRAMS += $(unit_tests)
TESTS = $(unit_tests)
LDADD += $(CMOCKA_LIBS)
endif

.DELETE_ON_ERROR:
.PRECIOUS: test-suite.log
.PHONY: test-programs
test-programs: $(check_PROGRAMS)

CLEANFILES = embedded_files.c $(man_MANS) $(pkgdata_DATA) $(bash_DATA) $(zsh_DATA) $(fish_DATA)
EXTRA_DIST = $(embedded_files) $(other_files)
