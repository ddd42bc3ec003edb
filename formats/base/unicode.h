/* Spellings that stand for the same text. What is not UTF-8 stays as it is. A result is `text` itself, or in `arena`.
 */
#pragma once

#include "base/str.h"

/* NFC. */
NcStr nc_unicode_compose(NcArena *arena, NcStr text);

/* NFC with letter case folded. */
NcStr nc_unicode_fold(NcArena *arena, NcStr text);
