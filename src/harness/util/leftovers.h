/* Files that must not outlast the program, such as half-written outputs and locks. */
#ifndef HARNESS_LEFTOVERS_H
#define HARNESS_LEFTOVERS_H

/* Removes the file, or the folder once the files named after it are gone, when this process, not a
 * fork of it, exits or is ended by Ctrl-C or a like signal for which the program has no handler of
 * its own. */
void remove_at_end(const char *path);

/* Removes it early, unless it has since been renamed. */
void remove_now(const char *path);

#endif
