/* Changing ids and paths throughout a project. */
#pragma once

#include "scenec/edit/draft.h"

/* The id `from`, and every id that starts with it and a `/`, takes `to` in its place. */
typedef struct {
    NcStr from, to;
} NcRenaming;

/* Rewrites the ids, parents, references and override keys of the file called `name`, and of each file that holds an
   instance of it at any depth. `draft` is that file, or NULL for a model. Adds what it rewrote to `rewritten`. */
NC_MUST_USE bool nc_edit_rename_ids(NcEdit *edit, NcStr name, NcDraft *draft, const NcRenaming *renamings, size_t count,
                                    size_t *rewritten);

/* Rewrites each path that is `from`, or lies below it, in every document and in project.json. */
NC_MUST_USE bool nc_edit_rename_paths(NcEdit *edit, NcRenaming renaming, size_t *rewritten);
