/* Writes a saved trace: its header, its records in their order, and a checksum of them all. */
#include "post/formats/saved/records.h"
#include "post/formats/saved/saved.h"
#include "runtime/trace_format.h"

#include <stdlib.h>

static void emit(struct saving *saving, struct packer *packer)
{
    if (packer->size > 0) {
        XXH3_64bits_update(saving->checksum, packer->bytes, packer->size);
        fwrite(packer->bytes, 1, packer->size, saving->out);
    }
    packer->size = 0;
}

void end_record(struct saving *saving, enum saved_record type)
{
    pack_number(&saving->head, type);
    pack_number(&saving->head, saving->body.size);
    emit(saving, &saving->head);
    emit(saving, &saving->body);
}

void save_fields(struct saving *saving, enum saved_record type, const struct layout *layout,
                 const void *object)
{
    pack_fields(&saving->body, layout, object);
    end_record(saving, type);
}

void save_text(struct saving *saving, enum saved_record type, const char *text)
{
    pack_text(&saving->body, text);
    end_record(saving, type);
}

void saved_write(FILE *out, const struct profile *profile)
{
    struct saving saving = {
        .out = out,
        .frames = &profile->frames,
        .checksum = XXH3_createState(),
        .frame_numbers = allocate(profile->frames.count, sizeof(uint32_t)),
    };
    if (!saving.checksum)
        out_of_memory();
    XXH3_64bits_reset(saving.checksum);
    stand_ins_init(&saving.stand_ins, profile->runs);
    pack_bytes(&saving.head, TRACE_MAGIC, strlen(TRACE_MAGIC));
    pack_fixed(&saving.head, SAVED_VERSION, sizeof(uint32_t));
    emit(&saving, &saving.head);

    save_metrics(&saving);
    save_frames(&saving, profile);
    for (const struct run *run = profile->runs; run; run = run->next)
        save_run(&saving, run);
    save_notices(&saving, profile);
    pack_fixed(&saving.body, XXH3_64bits_digest(saving.checksum), SAVED_CHECKSUM_SIZE);
    end_record(&saving, SAVED_END);

    XXH3_freeState(saving.checksum);
    stand_ins_deinit(&saving.stand_ins);
    map_deinit(&saving.lock_numbers);
    free(saving.head.bytes);
    free(saving.body.bytes);
    free(saving.frame_numbers);
}
