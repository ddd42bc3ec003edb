/* Prints <nckit/components.h> while nckit is being built. */
#include "schema/c_header.h"

#include <stdio.h>

int main(void) {
    NcBuffer text = {0};
    nc_c_header_put_builtins(&text);
    bool written = fwrite(text.data, 1, text.size, stdout) == text.size && fflush(stdout) == 0;
    nc_buffer_free(&text);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
