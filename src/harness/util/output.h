/* Files that appear whole or not at all: written beside their name, then renamed onto it. */
#ifndef HARNESS_OUTPUT_H
#define HARNESS_OUTPUT_H

#include "harness/util/failure.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

struct output {
    FILE *stream; /* write here; output_commit() reports any error */
    /* Private: */
    const char *path, *temporary;
};

/* Fails at once if `path` cannot be written, or its disk has no room for `expected_bytes` (0 if
 * unknown). A replaced file keeps its permissions, and a symbolic link is followed. A device or a
 * pipe is written directly. An unfinished file is removed as leftovers.h says. */
bool output_open(struct output *output, const char *path, uint64_t expected_bytes,
                 struct failure *failure);

/* Puts the file in place. On failure, what was at `path` stays. Either way the output is closed. */
bool output_commit(struct output *output, struct failure *failure);

/* Drops the unfinished file. Harmless on an output that is zeroed, committed or failed to open. */
void output_discard(struct output *output);

/* For use before long work: what output_open() would refuse, leaving nothing behind. */
bool check_writable(const char *path, uint64_t expected_bytes, struct failure *failure);

/* No command overwrites an input, or one output with another. Whatever opens a file that the user
 * named notes it here, and output_open() and check_writable() then refuse that file under any name.
 * check_writable() also refuses a file that it has been asked about before. */
void note_input(const char *path);

/* Keeps other topkp processes from writing results into the folder, which must exist, until this
 * one ends. Its lock file is then removed as leftovers.h says. */
bool claim_folder(const char *path, struct failure *failure);

bool is_same_file(const struct stat *a, const struct stat *b);

/* Whether standard output goes to this file, pipe or socket. A device such as a terminal is not. */
bool is_standard_output(const struct stat *file);

/* As `mkdir -p`. */
bool make_folders(const char *path, struct failure *failure);

#endif
