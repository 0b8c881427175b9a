#include "runtime/heap/instruction_x86_64.h"

#include "runtime/support/text.h"

/* What follows each opcode:
 *     .  nothing            m  a ModRM              g  a ModRM, and an immediate for TEST
 *     b  a byte             B  a ModRM and a byte   j  a branch's distance in a byte
 *     z  2 or 4 bytes       Z  a ModRM and those    J  a branch's distance in 4 bytes
 *     v  2, 4 or 8 bytes    w  2 bytes              e  3 bytes
 *     p  it is a prefix     x  it is unknown
 */
/* clang-format off */
static const char plain_forms[] =
    "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "pppppppppppppppp" "................" "xxxmppppzZbB...." "jjjjjjjjjjjjjjjj"
    "BZxBmmmmmmmmmmmm" "..........x....." "xxxx....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.xxBZe.w..bx." "mmmmxxx.mmmmmmmm" "jjjjbbbbJJxj...." "p.pp..gg......mm";
static const char escaped_forms[] =
    "mmmmx.....x.xm.x" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */

_Static_assert(sizeof plain_forms == 257 && sizeof escaped_forms == 257, "one form for each opcode");

/* Passes an escape, or a VEX or EVEX prefix, and returns the number of the opcode's map. */
static unsigned read_map(const uint8_t **cursor)
{
    const uint8_t *at = *cursor;
    switch (at[0]) {
    case 0x0F:
        *cursor += at[1] == 0x38 || at[1] == 0x3A ? 2 : 1;
        return at[1] == 0x38 ? 2 : at[1] == 0x3A ? 3 : 1;
    case 0xC5:
        *cursor += 2;
        return 1;
    case 0xC4:
        *cursor += 3;
        return at[1] & 0x1FU;
    case 0x62:
        *cursor += 4;
        return at[1] & 0x07U;
    default:
        return 0;
    }
}

static char form_of(unsigned map, uint8_t opcode)
{
    if (map <= 1)
        return (map ? escaped_forms : plain_forms)[opcode];
    return "mBx"[map <= 3 ? map - 2 : 2];
}

/* With its SIB byte and displacement. */
static unsigned modrm_size(const uint8_t *modrm)
{
    unsigned mode = *modrm >> 6, base = *modrm & 7U;
    if (mode == 3)
        return 1;
    unsigned size = base == 4 ? 2 : 1;
    if (base == 4)
        base = modrm[1] & 7U;
    return size + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static unsigned immediate_size(char form, bool is_narrow, bool is_wide)
{
    unsigned usual = is_narrow && !is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
    case 'j':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'J':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return is_wide ? 8 : usual;
    default:
        return 0;
    }
}

bool iflame_decode_x86_64(const uint8_t *code, struct instruction *instruction)
{
    const uint8_t *at = code;
    bool is_narrow = false, is_wide = false;
    for (; plain_forms[*at] == 'p' && at - code < LONGEST_INSTRUCTION; at++) {
        is_narrow |= *at == 0x66;
        is_wide = (*at & 0xF8) == 0x48;
    }
    unsigned map = read_map(&at);
    uint8_t opcode = *at++;
    char form = form_of(map, opcode);
    if (form == 'g')
        form = "mBZ"[(*at >> 3 & 7) > 1 ? 0 : 1 + (opcode & 1)];
    *instruction = (struct instruction){.opcode = (uint16_t)(map * ESCAPED + opcode),
                                        .is_branch = form == 'j' || form == 'J'};
    if (form == 'm' || form == 'B' || form == 'Z') {
        instruction->modrm_at = (uint8_t)(at - code);
        instruction->is_relative = (*at & 0xC7) == 0x05;
        if (instruction->is_relative)
            iflame_copy(&instruction->distance, at + 1, sizeof instruction->distance);
        at += modrm_size(at);
    }
    if (form == 'j')
        instruction->distance = *at - (*at & 0x80 ? 256 : 0);
    else if (form == 'J')
        iflame_copy(&instruction->distance, at, sizeof instruction->distance);
    instruction->length = (uint8_t)(at + immediate_size(form, is_narrow, is_wide) - code);
    return form != 'x' && form != 'p' && instruction->length <= LONGEST_INSTRUCTION;
}
