#include "harness/support/output.h"

#include "harness/support/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *_Atomic unfinished_file;

static void remove_unfinished_and_die(int signal_number) {
    const char *path = unfinished_file;
    if (path)
        unlink(path);
    raise(signal_number);
}

static void remove_on_signal(const char *path) {
    static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};
    unfinished_file = path;
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = remove_unfinished_and_die;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(fatal_signals[i], &action, NULL);
    }
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static void adopt_descriptor(struct output *output, int descriptor) {
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!output->stream && descriptor >= 0)
        close(descriptor);
}

/* `replaced` is NULL for a new file. */
static void open_temporary(struct output *output, const struct stat *replaced) {
    const char *slash = strrchr(output->path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->path) : 0;
    char *name = format_text("%.*s.topkp-XXXXXX", folder_length, output->path);
    int descriptor = name ? mkstemp(name) : -1;
    if (descriptor < 0) {
        free(name);
        return;
    }
    output->temporary = name;
    remove_on_signal(name);
    /* Either may fail: only root can give a file away, and some file systems have no modes. */
    (void)!(replaced && fchown(descriptor, replaced->st_uid, replaced->st_gid));
    (void)fchmod(descriptor, replaced ? replaced->st_mode & 0777 : new_file_mode());
    adopt_descriptor(output, descriptor);
}

bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_standard_output(const struct stat *file) {
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(file, &standard);
}

/* Leaves the stream NULL, and errno set, on failure. */
static void open_stream(struct output *output, const char *path) {
    struct stat existing;
    bool exists = lstat(path, &existing) == 0;
    /* A rename would replace a broken link, or a read-only file that its owner meant to keep. */
    if (exists ? stat(path, &existing) != 0 || access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return;
    bool replaces = exists && S_ISREG(existing.st_mode) && !is_standard_output(&existing);
    output->path = replaces ? realpath(path, NULL) : strdup(path);
    if (!output->path)
        return;
    if (replaces || !exists)
        open_temporary(output, replaces ? &existing : NULL);
    else if (is_standard_output(&existing)) /* /dev/stdout, which the shell may be appending to */
        adopt_descriptor(output, dup(STDOUT_FILENO));
    else
        output->stream = fopen(path, "wb");
}

static bool check_room(const struct output *output, uint64_t bytes, struct failure *failure) {
    struct statvfs disk;
    /* A file system that reports no size at all may still take the file. */
    if (!output->temporary || fstatvfs(fileno(output->stream), &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t room = (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    if (room == 0)
        return fail(failure, "cannot write %s: the disk is full", output->path);
    return room >= bytes ||
           fail(failure, "cannot write %s: the disk is too full (%ju bytes needed, %ju free)",
                output->path, (uintmax_t)bytes, (uintmax_t)room);
}

bool output_open(struct output *output, const char *path, uint64_t expected_bytes,
                 struct failure *failure) {
    *output = (struct output){0};
    open_stream(output, path);
    bool ok = output->stream ? check_room(output, expected_bytes, failure)
                             : fail(failure, "cannot write %s: %s", path, strerror(errno));
    if (!ok)
        output_discard(output);
    return ok;
}

static void forget_temporary(struct output *output) {
    if (unfinished_file == output->temporary)
        unfinished_file = NULL;
    free(output->temporary);
    output->temporary = NULL;
}

/* The data reaches the disk before the name does, so that a power cut leaves one whole version. */
static bool close_and_rename(struct output *output) {
    FILE *stream = output->stream;
    if (fflush(stream) != 0 || ferror(stream) || (output->temporary && fsync(fileno(stream)) != 0))
        return false;
    output->stream = NULL;
    if (fclose(stream) != 0 || (output->temporary && rename(output->temporary, output->path) != 0))
        return false;
    forget_temporary(output);
    return true;
}

bool output_commit(struct output *output, struct failure *failure) {
    bool ok = close_and_rename(output) ||
              fail(failure, "cannot write %s: %s", output->path, strerror(errno));
    output_discard(output);
    return ok;
}

void output_discard(struct output *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    forget_temporary(output);
    free(output->path);
    *output = (struct output){0};
}

bool check_writable(const char *path, uint64_t expected_bytes, struct failure *failure) {
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return true; /* a trial would send the pipe's reader an end of file */
    struct output output;
    bool ok = output_open(&output, path, expected_bytes, failure);
    output_discard(&output);
    return ok;
}

static bool make_folder(const char *path, struct failure *failure) {
    struct stat existing;
    if (stat(path, &existing) == 0)
        return S_ISDIR(existing.st_mode) || fail(failure, "%s is a file, not a folder", path);
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail(failure, "cannot make the folder %s: %s", path, strerror(errno));
}

bool make_folders(const char *path, struct failure *failure) {
    char *parent = strdup(path);
    if (!parent)
        return fail(failure, "out of memory");
    bool ok = true;
    for (size_t end = 0; ok && path[end]; end++) {
        if (end == 0 || path[end] != '/')
            continue;
        parent[end] = '\0';
        ok = make_folder(parent, failure);
        parent[end] = '/';
    }
    free(parent);
    return ok && make_folder(path, failure);
}
