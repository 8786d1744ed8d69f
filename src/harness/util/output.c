#include "harness/util/output.h"

#include "harness/util/leftovers.h"
#include "harness/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* What a file is to this command, by identity_of() it. */
static GHashTable *roles;
static const char input_role[] = "an input", output_role[] = "another output";

/* The same text for every name of a file, whether or not it exists yet. NULL for a device or a
 * pipe, which writing does not replace. */
static char *identity_of(const char *path) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (exists ? !S_ISREG(file.st_mode) : stat(keep(g_path_get_dirname(path)), &file) != 0)
        return NULL;
    /* An input may be deleted during a long run, and its inode given to an output. */
    const char *detail =
        exists ? format_text(":%jd:%jd", (intmax_t)file.st_size, (intmax_t)file.st_mtime)
               : format_text("/%s", (char *)keep(g_path_get_basename(path)));
    return format_text("%ju:%ju%s", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino, detail);
}

static void note_role(const char *path, const char *role) {
    const char *identity = identity_of(path);
    if (!roles)
        roles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (identity)
        g_hash_table_replace(roles, g_strdup(identity), (void *)role);
}

static bool check_lacks_role(const char *path, const char *role, struct failure *failure) {
    const char *identity = roles ? identity_of(path) : NULL;
    return !identity || g_hash_table_lookup(roles, identity) != role ||
           fail_usage(failure, "writing %s would replace %s of this command; choose another name",
                      path, role);
}

void note_input(const char *path) { note_role(path, input_role); }

bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_standard_output(const struct stat *file) {
    struct stat standard;
    return !S_ISCHR(file->st_mode) && fstat(STDOUT_FILENO, &standard) == 0 &&
           is_same_file(file, &standard);
}

static void adopt_descriptor(struct output *output, int descriptor) {
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!output->stream && descriptor >= 0)
        close(descriptor);
}

/* `replaced` is NULL for a new file. */
static void open_temporary(struct output *output, const struct stat *replaced) {
    char *name = format_text("%s/.topkp-XXXXXX", (char *)keep(g_path_get_dirname(output->path)));
    int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, replaced ? 0600 : 0666);
    if (descriptor < 0)
        return;
    output->temporary = name;
    remove_at_end(name);
    if (replaced) {
        /* Either may fail: only root can give a file away, and some file systems have no modes. */
        (void)!fchown(descriptor, replaced->st_uid, replaced->st_gid);
        (void)fchmod(descriptor, replaced->st_mode & 0777);
    }
    adopt_descriptor(output, descriptor);
}

/* Leaves the stream NULL, and errno set, on failure. */
static void open_stream(struct output *output, const char *path) {
    struct stat existing;
    bool exists = lstat(path, &existing) == 0;
    /* A rename would replace a broken link, or a read-only file that its owner meant to keep. */
    if (exists ? stat(path, &existing) != 0 || access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return;
    output->path = format_text("%s", path);
    if (!exists) {
        open_temporary(output, NULL);
    } else if (is_standard_output(&existing)) { /* which the shell may be appending to */
        adopt_descriptor(output, dup(STDOUT_FILENO));
    } else if (!S_ISREG(existing.st_mode)) {
        output->stream = fopen(path, "wb");
    } else {
        char *target = realpath(path, NULL);
        if (!target)
            return;
        output->path = keep(target);
        open_temporary(output, &existing);
    }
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
    if (!check_lacks_role(path, input_role, failure))
        return false;
    open_stream(output, path);
    bool ok = output->stream ? check_room(output, expected_bytes, failure)
                             : fail(failure, "cannot write %s: %s", path, strerror(errno));
    if (!ok)
        output_discard(output);
    return ok;
}

/* The data reaches the disk before the name does, so that a power cut leaves one whole version. */
static bool close_and_rename(struct output *output) {
    FILE *stream = output->stream;
    if (fflush(stream) != 0 || ferror(stream) || (output->temporary && fsync(fileno(stream)) != 0))
        return false;
    output->stream = NULL;
    return fclose(stream) == 0 &&
           (!output->temporary || rename(output->temporary, output->path) == 0);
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
        remove_now(output->temporary);
    *output = (struct output){0};
}

bool check_writable(const char *path, uint64_t expected_bytes, struct failure *failure) {
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return true; /* a trial would send the pipe's reader an end of file */
    struct output output;
    if (!check_lacks_role(path, output_role, failure) ||
        !output_open(&output, path, expected_bytes, failure))
        return false;
    output_discard(&output);
    note_role(path, output_role);
    return true;
}

bool make_folders(const char *path, struct failure *failure) {
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(failure, "%s is a file, not a folder", path);
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail(failure, "cannot make the folder %s: %s", path, strerror(errno));
}

/* An fcntl() lock works over NFS, is not inherited by a fork, and ends with its process however
 * that ends. It needs a file that is open for writing, so it cannot be put on the folder itself. */
bool claim_folder(const char *path, struct failure *failure) {
    const char *name = format_text("%s/.topkp-lock", path);
    for (;;) {
        int descriptor = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return fail(failure, "cannot write in %s: %s", path, strerror(errno));
        struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        /* Any other error means a file system without locks, which should not stop the work. */
        if (fcntl(descriptor, F_SETLK, &lock) != 0 && (errno == EACCES || errno == EAGAIN)) {
            close(descriptor);
            return fail(failure,
                        "another topkp is writing into %s; wait for it, or choose another folder",
                        path);
        }
        /* The last holder may have removed the file between our opening and locking it. */
        struct stat locked;
        struct stat named;
        if (fstat(descriptor, &locked) == 0 && stat(name, &named) == 0 &&
            is_same_file(&locked, &named)) {
            remove_at_end(name);
            return true;
        }
        close(descriptor);
    }
}
