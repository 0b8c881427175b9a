/* The spells of a tree's nodes, which follow the nodes in its TREE record.
 *
 * They are a list of the nodes that have any. Each is a node's number and a list of spells: the gap from
 * the previous start, length, time and kind. */
#include "post/formats/saved/records.h"

enum { SPELL_SIZE_LEAST = 4, NODE_SIZE_LEAST = 2 };

void pack_spells(struct packer *packer, const struct tree *tree)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        count += tree->nodes[i].measures.spells != NULL;
    pack_number(packer, count);
    for (uint32_t i = 1; i < tree->count; i++) {
        SCOPED_FREE struct spells *spells = spells_sorted(tree->nodes[i].measures.spells);
        if (!spells)
            continue;
        pack_number(packer, i);
        pack_number(packer, spells->count);
        for (const struct spell *spell = spells->items; spell < spells->items + spells->count; spell++) {
            pack_number(packer,
                        spell->stretch.from_ns - (spell > spells->items ? spell[-1].stretch.from_ns : 0));
            pack_number(packer, spell->stretch.to_ns - spell->stretch.from_ns);
            pack_number(packer, spell->ns);
            pack_number(packer, spell->kind);
        }
    }
}

void unpack_spells(struct unpacker *body, struct tree *tree, const uint32_t *nodes, uint32_t node_count)
{
    for (uint32_t left = unpack_count(body, NODE_SIZE_LEAST); left > 0; left--) {
        uint32_t node = nodes[unpack_at_most(body, node_count)];
        uint64_t from_ns = 0;
        for (uint32_t count = unpack_count(body, SPELL_SIZE_LEAST); count > 0; count--) {
            from_ns += unpack_at_most(body, UINT64_MAX - from_ns);
            uint64_t to_ns = from_ns + unpack_at_most(body, UINT64_MAX - from_ns);
            uint64_t ns = unpack_number(body);
            uint64_t kind = unpack_number(body);
            if (unpack_require(body, node != ROOT_NODE && from_ns < to_ns) && kind < SPELL_KIND_COUNT)
                spells_add(&tree->nodes[node].measures.spells,
                           (struct spell){{from_ns, to_ns}, ns, (enum spell_kind)kind});
        }
    }
}
