/* Files that must not outlast the program, such as half-written outputs and locks. */
#ifndef HARNESS_LEFTOVERS_H
#define HARNESS_LEFTOVERS_H

/* Removes the file when this process, not a fork of it, exits or is ended by Ctrl-C or a like
 * signal for which the program has no handler of its own. */
void remove_at_end(const char *path);

/* For a file that has since been renamed or removed. */
void cancel_removal(const char *path);

#endif
