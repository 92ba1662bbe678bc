/* libcurl, loaded by the first call to it. With the thirty libraries that it brings, it takes as
 * long to load as a short run takes in all, and most commands never use it. */
#pragma once

#include <curl/curl.h>

/* Exits, as the system's loader would have, if the library or the function is missing. */
void *libcurl_find(const char *name);

#define LIBCURL(name) ((__typeof__(name) *)libcurl_find(#name))

#undef curl_easy_getinfo
#undef curl_easy_setopt
#undef curl_multi_setopt

#define curl_easy_cleanup LIBCURL(curl_easy_cleanup)
#define curl_easy_getinfo LIBCURL(curl_easy_getinfo)
#define curl_easy_init LIBCURL(curl_easy_init)
#define curl_easy_setopt LIBCURL(curl_easy_setopt)
#define curl_easy_strerror LIBCURL(curl_easy_strerror)
#define curl_free LIBCURL(curl_free)
#define curl_getdate LIBCURL(curl_getdate)
#define curl_global_cleanup LIBCURL(curl_global_cleanup)
#define curl_global_init LIBCURL(curl_global_init)
#define curl_multi_add_handle LIBCURL(curl_multi_add_handle)
#define curl_multi_assign LIBCURL(curl_multi_assign)
#define curl_multi_cleanup LIBCURL(curl_multi_cleanup)
#define curl_multi_info_read LIBCURL(curl_multi_info_read)
#define curl_multi_init LIBCURL(curl_multi_init)
#define curl_multi_remove_handle LIBCURL(curl_multi_remove_handle)
#define curl_multi_setopt LIBCURL(curl_multi_setopt)
#define curl_multi_socket_action LIBCURL(curl_multi_socket_action)
#define curl_slist_append LIBCURL(curl_slist_append)
#define curl_slist_free_all LIBCURL(curl_slist_free_all)
#define curl_url LIBCURL(curl_url)
#define curl_url_cleanup LIBCURL(curl_url_cleanup)
#define curl_url_get LIBCURL(curl_url_get)
#define curl_url_set LIBCURL(curl_url_set)
