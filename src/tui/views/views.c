#include "views.h"

#include "../frame.h"
#include "../widgets/dialog.h"
#include "../widgets/list.h"
#include "design/design.h"
#include "run/run.h"

const struct view_type *const view_types[VIEW_COUNT] = {
    [VIEW_DESIGN] = &design_view, [VIEW_RUN] = &run_view_type, [VIEW_RUNS] = &runs_view,
    [VIEW_INBOX] = &inbox_view,   [VIEW_START] = &start_view,
};

const struct action_group *const groups_outside_views[] = {
    &global_actions, &terminal_actions,   &palette_actions, &form_actions,
    &seek_actions,   &run_dialog_actions, &prompt_actions,  &question_actions,
    &picker_actions, &list_arrow_actions, &list_actions,    NULL,
};
