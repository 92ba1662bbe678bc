#include "url.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "libcurl.h"

char *url_join(const char *base, const char *path)
{
    size_t query_at = strcspn(base, "?");
    size_t end = query_at;
    while (end > 0 && base[end - 1] == '/')
        end--;
    const char *query = base + query_at;
    if (*query && strchr(path, '?'))
        return text_format("%.*s%s&%s", (int)end, base, path, query + 1);
    return text_format("%.*s%s%s", (int)end, base, path, query);
}

/* NULL if the address does not parse. */
static char *url_part(const char *url, CURLUPart which)
{
    CURLU *parsed = memory_require(curl_url());
    char *part = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, which, &part, CURLU_DEFAULT_PORT);
    char *copy = text_copy(part);
    curl_free(part);
    curl_url_cleanup(parsed);
    return copy;
}

bool url_is_loopback(const char *url)
{
    char *host = url_part(url, CURLUPART_HOST);
    struct in_addr address;
    bool is_loopback =
        host && (strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]") ||
                 (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127));
    free(host);
    return is_loopback;
}

bool url_same_origin(const char *a, const char *b)
{
    static const CURLUPart parts[] = { CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT };
    bool is_same = true;
    for (size_t i = 0; i < COUNT_OF(parts) && is_same; i++) {
        char *left = url_part(a, parts[i]), *right = url_part(b, parts[i]);
        is_same = left && right && strcasecmp(left, right) == 0;
        free(left);
        free(right);
    }
    return is_same;
}

bool url_is_web(const char *url)
{
    return strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
}

char *url_prepare(const char *url, struct error *error)
{
    char *trimmed = text_trimmed(url ? url : "");
    struct buffer escaped = { 0 };
    url_write_escaped(&escaped, trimmed, ":/?#[]@!$&'()*+,;=%");
    char *host = url_part(buffer_text(&escaped), CURLUPART_HOST);
    bool is_good = host && url_is_web(trimmed);
    if (!is_good) {
        error_set(error, ERROR_INVALID, "\"%s\" is not an http or https address", trimmed);
        buffer_free(&escaped);
    }
    free(host);
    free(trimmed);
    return is_good ? buffer_take(&escaped) : NULL;
}
