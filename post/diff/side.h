/* The two sides of a comparison. */
#ifndef IFLAME_POST_DIFF_SIDE_H
#define IFLAME_POST_DIFF_SIDE_H

enum side { BEFORE, AFTER, SIDE_COUNT };

#endif
