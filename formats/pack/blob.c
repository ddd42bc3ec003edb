#include "pack/blob.h"

bool nc_blob_read_header(void *header, size_t size, uint32_t version, NcBytes blob, NcStr name, NcDiag *diag) {
    uint32_t stored = version;
    if (blob.size >= sizeof stored)
        memcpy(&stored, blob.data, sizeof stored);
    if (stored != version)
        return NC_FAIL(diag, NC_CODE_VERSION, name,
                       "the entry has format version %u, and this program reads version %u", stored, version);
    if (blob.size < size)
        return NC_FAIL(diag, NC_CODE_BAD_PACK, name, "the entry is cut short");
    memcpy(header, blob.data, size);
    return true;
}
