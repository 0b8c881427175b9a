/* Traces to push: those of a real program, and made-up ones for what no program gives on demand. */
#ifndef IFLAME_TESTS_FLEET_TRACES_H
#define IFLAME_TESTS_FLEET_TRACES_H

#include "post/model/run.h"
#include "tests/fleet/server.h"

/* Builds ../service from program/service.c, unless an earlier test has. */
void build_service(void);

/* Starts it with these variables. One can run at a time. */
void service_start(const char *variables);

/* Returns once it has made its calls. */
void service_work(int depth);
void service_stop(void);

#define MADE_UP_START 1700000000 /* 2023-11-14T22:13:20Z */

struct made_up_path {
    const char *names; /* "main;f" */
    uint64_t calls, self_ns;
};

struct made_up {
    uint32_t pid;
    uint64_t seconds; /* from MADE_UP_START to its end */
    enum run_ending ending;
    struct made_up_path paths[8]; /* up to one without names */
};

void save_made_up(const char *path, struct made_up trace);

#endif
