#include "weir/draw/style.h"

#define ROLE_NAME(constant, name) name,

const char *role_name(enum role role)
{
    static const char *const names[] = { ROLES(ROLE_NAME) };
    return names[role];
}
