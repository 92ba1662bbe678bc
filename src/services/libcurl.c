#include "libcurl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* Once it is loaded, opening it again is a look-up by name. */
void *libcurl_find(const char *name)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "weir: %s\n", dlerror());
        _exit(127);
    }
    return function;
}
