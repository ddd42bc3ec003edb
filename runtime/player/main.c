/* ncplay: the frame loop with no game code of its own. */
#include <nckit/nckit.h>

int main(int argc, char **argv) {
    return nc_app_main(argc, argv, NULL);
}
