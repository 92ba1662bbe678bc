/* The person who runs weir. A returned char * is the caller's to free. */
#pragma once

/* The login name; "ada (as deploy)" where $SUDO_USER or $USER says that the account is shared. */
char *user_name(void);
/* The real path of the folder where weir keeps this user's runs. */
char *user_weir_home(void);
/* name within the base folder that an XDG variable gives, else within fallback below ~. */
char *user_folder(const char *variable, const char *fallback, const char *name);
