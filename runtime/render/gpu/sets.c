/* Descriptor sets, from a growing list of pools. */
#include "render/gpu/gpu.h"

enum { SETS_PER_POOL = 256 };

static bool add_pool(NcGpu *gpu) {
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, SETS_PER_POOL * 2},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SETS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, SETS_PER_POOL * NC_GPU_MAX_SET_BINDINGS},
    };
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                       .maxSets = SETS_PER_POOL,
                                       .poolSizeCount = NC_COUNT_OF(sizes),
                                       .pPoolSizes = sizes};
    VkDescriptorPool pool;
    if (!nc_gpu_check(gpu, gpu->vk.CreateDescriptorPool(gpu->device, &info, NULL, &pool), "create descriptors"))
        return false;
    NC_ARRAY_PUSH(&gpu->set_pools, (NcGpuSetPool){.handle = pool});
    return true;
}

static VkResult allocate_from(NcGpu *gpu, size_t index, VkDescriptorSetLayout layout, NcGpuSet *set) {
    NcGpuSetPool *pool = &gpu->set_pools.items[index];
    if (pool->sets == SETS_PER_POOL)
        return VK_ERROR_OUT_OF_POOL_MEMORY;

    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool->handle,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    VkResult result = gpu->vk.AllocateDescriptorSets(gpu->device, &info, &set->handle);
    if (result == VK_SUCCESS) {
        set->pool = (uint32_t)index;
        pool->sets++;
    }
    return result;
}

/* A pool with room may still refuse, being fragmented. */
static bool allocate(NcGpu *gpu, VkDescriptorSetLayout layout, NcGpuSet *set) {
    for (size_t i = gpu->set_pools.count; i-- > 0;)
        if (allocate_from(gpu, i, layout, set) == VK_SUCCESS)
            return true;
    return add_pool(gpu) &&
           nc_gpu_check(gpu, allocate_from(gpu, gpu->set_pools.count - 1, layout, set), "create descriptors");
}

NcGpuSet nc_gpu_set_create(NcGpu *gpu, VkDescriptorSetLayout layout, const NcGpuBinding *bindings, uint32_t count) {
    NC_ASSERT(count <= NC_GPU_MAX_SET_BINDINGS);
    NcGpuSet set = {0};
    if (!nc_gpu_ok(gpu) || !allocate(gpu, layout, &set))
        return (NcGpuSet){0};

    VkWriteDescriptorSet writes[NC_GPU_MAX_SET_BINDINGS];
    for (uint32_t i = 0; i < count; i++)
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set.handle,
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = bindings[i].type,
                                           .pImageInfo = &bindings[i].image,
                                           .pBufferInfo = &bindings[i].buffer};
    gpu->vk.UpdateDescriptorSets(gpu->device, count, writes, 0, NULL);
    return set;
}

void nc_gpu_set_release(NcGpu *gpu, NcGpuSet *set) {
    if (set->handle)
        nc_gpu_discard(gpu, (NcGpuGarbage){.set = *set});
    *set = (NcGpuSet){0};
}

void nc_gpu_set_free(NcGpu *gpu, NcGpuSet set) {
    NcGpuSetPool *pool = &gpu->set_pools.items[set.pool];
    gpu->vk.FreeDescriptorSets(gpu->device, pool->handle, 1, &set.handle);
    pool->sets--;
}

void nc_gpu_sets_shut_down(NcGpu *gpu) {
    for (size_t i = 0; i < gpu->set_pools.count; i++)
        gpu->vk.DestroyDescriptorPool(gpu->device, gpu->set_pools.items[i].handle, NULL);
    NC_ARRAY_FREE(&gpu->set_pools);
}
