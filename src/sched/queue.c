#include "queue.h"

void queue_deliver(struct queue *queue, struct moment moment, const struct edge *edge,
                   struct message message)
{
    payload_retain(message.body);
    VECTOR_PUSH(&queue->inbox, (struct delivery){ moment, edge, message, 0 });
}

/* Below 0 if a comes first. At one depth of one pass neither waits for the other, and the file's
 * order decides only if by_order is set. */
static int moment_compare(struct moment a, struct moment b, bool by_order)
{
    int by_pass = 0;
    while (a.pass != b.pass) {
        int32_t a_nesting = a.pass->nesting, b_nesting = b.pass->nesting;
        by_pass = a_nesting == b_nesting ? a.pass->number - b.pass->number : 0;
        if (a_nesting >= b_nesting)
            a = a.pass->loop;
        if (b_nesting >= a_nesting)
            b = b.pass->loop;
    }
    if (a.depth != b.depth)
        return a.depth < b.depth ? -1 : 1;
    if (a.order != b.order)
        return by_order ? a.order - b.order : 0;
    return by_pass;
}

static int delivery_compare(const void *first, const void *second)
{
    const struct delivery *a = first, *b = second;
    int order = moment_compare(a->moment, b->moment, true);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Removes the oldest messages whose keep flag is as given, at most count of them. */
static void messages_remove(struct message_list *messages, bool keep, size_t count)
{
    size_t left = 0;
    VECTOR_EACH (message, messages) {
        if (message->keep == keep && count) {
            payload_release(message->body);
            count--;
        } else {
            messages->items[left++] = *message;
        }
    }
    messages->count = left;
}

static void queue_accept(struct queue *queue, const struct delivery *delivery)
{
    if (delivery->edge && delivery->edge->clear_context)
        messages_remove(&queue->messages, false, SIZE_MAX);
    if (delivery->edge && delivery->edge->clear_kept_context)
        messages_remove(&queue->messages, true, SIZE_MAX);
    if (delivery->message.body)
        VECTOR_PUSH(&queue->messages, delivery->message);
}

void queue_gather(struct queue *queue, struct moment now)
{
    for (size_t i = 0; i < queue->inbox.count; i++)
        queue->inbox.items[i].arrival = i;
    if (queue->inbox.count > 1)
        qsort(queue->inbox.items, queue->inbox.count, sizeof(struct delivery), delivery_compare);
    size_t left = 0;
    VECTOR_EACH (delivery, &queue->inbox) {
        if (moment_compare(delivery->moment, now, false) < 0)
            queue_accept(queue, delivery);
        else
            queue->inbox.items[left++] = *delivery;
    }
    queue->inbox.count = left;
}

void queue_drop_triggering(struct queue *queue)
{
    size_t left = 0;
    VECTOR_EACH (delivery, &queue->inbox) {
        if (delivery->edge && delivery->edge->trigger && !delivery->message.keep)
            payload_release(delivery->message.body);
        else
            queue->inbox.items[left++] = *delivery;
    }
    queue->inbox.count = left;
}

void queue_trim(struct queue *queue, int window)
{
    if (window >= 0 && queue->messages.count > (size_t)window)
        messages_remove(&queue->messages, false, queue->messages.count - (size_t)window);
}

void queue_free(struct queue *queue)
{
    VECTOR_EACH (delivery, &queue->inbox)
        payload_release(delivery->message.body);
    VECTOR_FREE(&queue->inbox);
    message_list_free(&queue->messages);
}
