/* What the blobs with a fixed header share. */
#pragma once

#include "base/diag.h"

/* Copies the first `size` bytes of `blob`, which begin with a 32-bit version, to `header`. Fails with a message about
   the entry `name` where the blob is shorter, or of another version. */
NC_MUST_USE bool nc_blob_read_header(void *header, size_t size, uint32_t version, NcBytes blob, NcStr name,
                                     NcDiag *diag);
