#include "base/os_library.h"

#include <dlfcn.h>
#include <string.h>

NcLibrary *nc_os_library_load(const char *name) {
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

NcLibraryFunction nc_os_library_function(NcLibrary *library, const char *name) {
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    NcLibraryFunction function;
    memcpy(&function, &address, sizeof function);
    return function;
}
