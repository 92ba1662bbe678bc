#include "python_imports.h"

#include <string.h>

#define BLANKS " \t"

/* From sys.stdlib_module_names, with a space on both sides of each. */
static const char standard_modules[] =
    " __future__ __main__ _thread abc aifc annotationlib antigravity argparse array ast asynchat "
    "asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar "
    "cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression "
    "concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses "
    "dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip "
    "enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc "
    "genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http "
    "idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 "
    "linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder "
    "msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator"
    " optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib "
    "poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data "
    "pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets "
    "select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver "
    "spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep "
    "struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile "
    "termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback "
    "tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv "
    "warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile "
    "zipimport zlib zoneinfo ";

bool python_module_is_standard(const char *module)
{
    char *spaced = text_format(" %s ", module);
    bool is_standard = strstr(standard_modules, spaced);
    free(spaced);
    return is_standard;
}

static void add_module(struct text_list *modules, const char *name)
{
    if (text_name_size(name))
        text_list_give(modules, text_copy_bytes(name, text_name_size(name)));
}

static void read_statement(const char *at, struct text_list *modules)
{
    if (text_starts_with(at, "from ")) {
        const char *name = at + strlen("from") + strspn(at + strlen("from"), BLANKS);
        const char *after = name + strcspn(name, BLANKS "\n");
        if (text_starts_with(after + strspn(after, BLANKS), "import"))
            add_module(modules, name);
    } else if (text_starts_with(at, "import ")) {
        at += strlen("import");
        do {
            at += 1 + strspn(at + 1, BLANKS);
            add_module(modules, at);
            at += strcspn(at, ",;#\n");
        } while (*at == ',');
    }
}

/* Returns what follows the string that starts here; an open one ends with its line. */
static const char *skip_string(const char *start)
{
    size_t quote_size = start[1] == *start && start[2] == *start ? 3 : 1;
    for (const char *at = start + quote_size;; at += *at == '\\' && at[1] ? 2 : 1) {
        if (!*at || (*at == '\n' && quote_size == 1))
            return at;
        if (strncmp(at, start, quote_size) == 0)
            return at + quote_size;
    }
}

void python_list_imports(const char *code, struct text_list *modules)
{
    for (const char *at = code; *at; at += *at != '\0') {
        at += strspn(at, BLANKS);
        read_statement(at, modules);
        for (at += strcspn(at, "\n;#'\""); *at && !strchr("\n;", *at); at += strcspn(at, "\n;#'\""))
            at = *at == '#' ? strchrnul(at, '\n') : skip_string(at);
    }
}
