/* The providers that weir knows, and list prices. */
#include <string.h>

#include "protocol.h"

static const struct chat_provider providers[] = {
    { "openai",
      "https://api.openai.com/v1",
      "OPENAI_BASE_URL",
      { "OPENAI_API_KEY" },
      &openai_protocol,
      true },
    { "anthropic",
      "https://api.anthropic.com",
      "ANTHROPIC_BASE_URL",
      { "ANTHROPIC_API_KEY" },
      &anthropic_protocol,
      false },
    { "gemini",
      "https://generativelanguage.googleapis.com",
      "GOOGLE_GEMINI_BASE_URL",
      { "GEMINI_API_KEY", "GOOGLE_API_KEY" },
      &gemini_protocol,
      false },
    { "openrouter",
      "https://openrouter.ai/api/v1",
      NULL,
      { "OPENROUTER_API_KEY" },
      &openai_protocol,
      true },
    { "glm",
      "https://api.z.ai/api/coding/paas/v4",
      NULL,
      { "GLM_API_KEY" },
      &openai_protocol,
      false },
    { "ollama", "http://localhost:11434/v1", NULL, { NULL }, &openai_protocol, true },
};

const char *const chat_provider_names[] = { "openai", "anthropic", "gemini", "openrouter",
                                            "glm",    "ollama",    NULL };

const struct chat_provider *chat_provider_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (text_equal(providers[i].name, name))
            return &providers[i];
    return NULL;
}

static const struct {
    const char *model;
    struct chat_price price;
} prices[] = {
    { "text-embedding-3-small", { 0.02, 0 } },
    { "text-embedding-3-large", { 0.13, 0 } },
    { "gpt-4o-2024-05-13", { 5, 15 } },
    { "gpt-4o", { 2.5, 10 } },
    { "gpt-4o-mini", { 0.15, 0.6 } },
    { "gpt-4.1", { 2, 8 } },
    { "gpt-4.1-mini", { 0.4, 1.6 } },
    { "gpt-4.1-nano", { 0.1, 0.4 } },
    { "gpt-5", { 1.25, 10 } },
    { "gpt-5-mini", { 0.25, 2 } },
    { "gpt-5-nano", { 0.05, 0.4 } },
    { "claude-haiku-4-5", { 1, 5 } },
    { "claude-sonnet-4", { 3, 15 } },
    { "claude-sonnet-4-5", { 3, 15 } },
    { "claude-sonnet-4-6", { 3, 15 } },
    { "claude-sonnet-5", { 2, 10 } },
    { "claude-sonnet-5-5", { 2, 10 } },
    { "claude-opus-4-5", { 5, 25 } },
    { "claude-opus-4-6", { 5, 25 } },
    { "claude-opus-4-7", { 5, 25 } },
    { "claude-opus-4-8", { 5, 25 } },
    { "claude-opus-5", { 5, 25 } },
    { "claude-opus-5-5", { 4, 20 } },
    { "claude-fable-5", { 10, 50 } },
    { "claude-fable-5-1", { 10, 50 } },
    { "gemini-2.5-pro", { 1.25, 10 } },
    { "gemini-2.5-flash", { 0.3, 2.5 } },
    { "gemini-2.5-flash-lite", { 0.1, 0.4 } },
};

bool chat_price_find(const char *model, struct chat_price *price)
{
    for (size_t i = 0; i < COUNT_OF(prices); i++) {
        if (!text_starts_with(model, prices[i].model))
            continue;
        /* A dated snapshot costs what its family does. */
        const char *rest = model + strlen(prices[i].model);
        if (!*rest || text_starts_with(rest, "-20")) {
            *price = prices[i].price;
            return true;
        }
    }
    return false;
}
