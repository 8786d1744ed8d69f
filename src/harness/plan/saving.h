/* Keeps results in a folder while they are measured, so that whatever stops a command, the finished
 * cells are there. */
#ifndef HARNESS_SAVING_H
#define HARNESS_SAVING_H

#include "harness/plan/search.h"

/* Makes a new folder, sweeps/DATE-TIME; NULL on failure. */
const char *make_dated_folder(struct failure *failure);

/* Makes the folder, and keeps other processes out of it. Unless `may_replace`, it must hold no
 * results yet; `remedy` then ends the message. */
bool open_folder(const char *folder, bool may_replace, const char *remedy, struct failure *failure);

/* Refuses what another machine, build or seed measured, or what was measured on other rows or
 * plug-ins of the same names. Otherwise the bench goes on with the earlier results. */
bool resume_results(struct bench *bench, struct results *earlier, struct failure *failure);

/* run_search(), saving into an opened folder as it goes. After a failure or a signal, the message
 * says what was saved. */
bool search_and_save(struct bench *bench, struct cells cells, const struct search *search,
                     const char *folder, struct failure *failure);

#endif
