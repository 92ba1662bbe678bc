AC_INIT([weir], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
dnl Automake has no wildcards, so the file lists are written before it runs.
m4_syscmd([scripts/list-sources])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian package pkg-config)])])

dnl WEIR_LIBRARY(MODULE, DEBIAN_PACKAGE): every missing library is reported in one go.
AC_DEFUN([WEIR_LIBRARY], [
    module=$1
    AC_MSG_CHECKING([for $module])
    AS_IF([$PKG_CONFIG --exists "$module"],
        [AC_MSG_RESULT([yes]); modules="$modules $module"],
        [AC_MSG_RESULT([no]); missing="$missing
  $module (Debian package $2)"])])
modules=
missing=
WEIR_LIBRARY([ncursesw], [libncurses-dev])
WEIR_LIBRARY([yaml-0.1], [libyaml-dev])
WEIR_LIBRARY([libcjson], [libcjson-dev])
WEIR_LIBRARY(["libcurl >= 7.85"], [libcurl4-openssl-dev])
WEIR_LIBRARY(["sqlite3 >= 3.37"], [libsqlite3-dev])
WEIR_LIBRARY([libpcre2-8], [libpcre2-dev])
WEIR_LIBRARY([libutf8proc], [libutf8proc-dev])
WEIR_LIBRARY([nettle], [nettle-dev])
AC_CHECK_HEADER([uthash.h], [], [missing="$missing
  uthash (Debian package uthash-dev)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing:$missing])])
AC_SUBST([LIBRARY_CFLAGS], [$($PKG_CONFIG --cflags-only-I $modules | sed 's/\(^\| \)-I/ -isystem /g')])
AC_SUBST([LIBRARY_LIBS], [$($PKG_CONFIG --libs $modules)])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
