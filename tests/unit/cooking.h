/* Runs a cooker in this process, on one file in memory. */
#pragma once

#include "import/import.h"

/* The blob, in `arena`; empty where the cooker fails. `settings` may be NULL. */
NcBytes cook_bytes(NcArena *arena, NcAssetKind kind, NcBytes file, const NcImportSettings *settings);

/* The same for a cooker that goes by the file's extension. */
NcBytes cook_named(NcArena *arena, NcAssetKind kind, NcStr name, NcBytes file, const NcImportSettings *settings);

/* DejaVu Sans, as far as printable ASCII. */
NcBytes cook_ascii_font(NcArena *arena);

/* A file under tests/data. */
NcBytes read_test_data(NcArena *arena, const char *name);
