#include "alarms.h"

#include "weir/os/clock.h"

struct alarm {
    struct executor *executor;
    struct task_id id;
    int64_t time_ms;
    struct alarm *next, **link;
};

/* The loop's clock is not the wall clock, so the time is checked again. */
static void alarm_ring(void *context)
{
    struct alarm *alarm = context;
    int64_t early_ms = alarm->time_ms - clock_wall_ms();
    if (early_ms > 0) {
        loop_after(alarm->executor->loop, early_ms, alarm_ring, alarm);
        return;
    }
    executor_post(alarm->executor, (struct event){ .type = EVENT_WAKE, .task = alarm->id });
    *alarm->link = alarm->next;
    if (alarm->next)
        alarm->next->link = alarm->link;
    free(alarm);
}

void alarms_add(struct executor *executor, struct task_id id, int64_t time_ms)
{
    struct alarm *alarm = NEW(struct alarm), **first = &executor->alarms;
    *alarm = (struct alarm){ executor, id, time_ms, .next = *first, .link = first };
    if (*first)
        (*first)->link = &alarm->next;
    *first = alarm;
    alarm_ring(alarm);
}

void alarms_free(struct executor *executor)
{
    for (struct alarm *alarm = executor->alarms, *next; alarm; alarm = next) {
        next = alarm->next;
        free(alarm);
    }
}
