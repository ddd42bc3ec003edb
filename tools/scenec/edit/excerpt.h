/* A few members of a draft, resolved as a scene of their own. */
#pragma once

#include "scenec/edit/draft.h"

/* Add to a zeroed one, resolve it once, and free it. */
typedef struct {
    NcBuffer text;
    NcDocument document;
    NcResolver *resolver;
    NcDiag diag;
} NcExcerpt;

/* With `member` NULL the entity is an empty one, which only gives others something to refer to. */
void nc_excerpt_add(NcExcerpt *excerpt, NcEdit *edit, NcStr id, const NcSplice *member);

/* Messages go to `excerpt->diag`. NULL where the text holds a repeated key. */
const NcResolved *nc_excerpt_resolve(NcExcerpt *excerpt, NcEdit *edit);

/* Resolves one instance. NULL, with a message, where it has errors other than ids that lead out of it. */
const NcResolved *nc_excerpt_resolve_instance(NcExcerpt *excerpt, NcDraft *draft, NcSplice *member);

void nc_excerpt_free(NcExcerpt *excerpt);
