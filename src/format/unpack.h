/* Writing a bundle's files below a folder: all of them or none, and over nothing. */
#pragma once

#include "loader.h"

/* Appends root as a native file, headed by comments on what its translation had to say. */
void unpack_write_native(struct buffer *out, const struct workflow *root);

/* What has been made so far. Starts zeroed. */
struct unpacking {
    struct text_list files, folders;
};

/* A file that is there already with the same contents is left alone. */
bool unpack_files(struct unpacking *unpacking, struct carried_files files, const char *folder,
                  struct error *error);
/* Unless it is to be kept, removes what was made. */
void unpack_end(struct unpacking *unpacking, bool keep);
