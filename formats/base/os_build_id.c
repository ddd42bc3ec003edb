#include "base/os_library.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/wire.h"

#include <link.h>

typedef struct {
    const char *const *prefixes;
    uint64_t sum; /* a sum, so that the order of loading does not matter */
} Search;

static NcBytes find_build_id(NcBytes notes) {
    NcWireReader reader = {.rest = notes};
    while (reader.rest.size && !reader.failed) {
        ElfW(Nhdr) note;
        nc_wire_get(&reader, &note, sizeof note);
        nc_wire_take(&reader, nc_align_up(note.n_namesz, 4));
        NcBytes content = nc_wire_take(&reader, nc_align_up(note.n_descsz, 4));
        if (note.n_type == NT_GNU_BUILD_ID)
            return content;
    }
    return (NcBytes){0};
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    Search *search = context;
    NcStr name = nc_path_name(nc_str(library->dlpi_name));
    const char *const *prefix = search->prefixes;
    while (*prefix && !nc_str_starts_with(name, nc_str(*prefix)))
        prefix++;
    if (!*prefix)
        return 0;

    NcBytes id = {0};
    for (size_t i = 0; i < library->dlpi_phnum && !id.size; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const uint8_t *start = (const uint8_t *)(library->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            id = find_build_id((NcBytes){start, segment->p_memsz});
    }
    search->sum += id.size ? nc_hash64(id.data, id.size) : nc_hash64(name.data, name.size);
    return 0;
}

uint64_t nc_os_library_identity(const char *const *prefixes) {
    Search search = {.prefixes = prefixes};
    dl_iterate_phdr(visit_library, &search);
    return search.sum;
}
