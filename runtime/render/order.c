#include "render/order.h"

enum { FEW = 48 };

static void insertion_sort(NcOrderItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        NcOrderItem item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_byte(const NcOrderItem *from, NcOrderItem *to, size_t count, unsigned shift) {
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & 255) + 1]++;
    for (size_t byte = 1; byte < 256; byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & 255]++] = from[i];
}

const NcOrderItem *nc_order_finish(NcOrder *order) {
    NcOrderItem *items = order->list.items;
    size_t count = order->list.count;
    order->list.count = 0;
    if (count <= FEW) {
        insertion_sort(items, count);
        return items;
    }
    NC_ARRAY_RESERVE(&order->spare, count);
    for (unsigned shift = 0; shift < 32; shift += 16) {
        sort_by_byte(items, order->spare.items, count, shift);
        sort_by_byte(order->spare.items, items, count, shift + 8);
    }
    return items;
}

void nc_order_free(NcOrder *order) {
    NC_ARRAY_FREE(&order->list);
    NC_ARRAY_FREE(&order->spare);
}
