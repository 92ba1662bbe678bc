/* DAP's pipeline bundles. */
#pragma once

#include "importer.h"

import_fn dap_import;
