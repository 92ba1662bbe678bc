/* ChatDev's workflow files. */
#pragma once

#include "importer.h"

import_fn chatdev_import;
