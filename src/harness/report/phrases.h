/* Numbers as reports print them. Each is a value: pass `time_text(t).text` straight to printf. */
#ifndef HARNESS_PHRASES_H
#define HARNESS_PHRASES_H

struct phrase {
    char text[48];
};

struct phrase count_text(double count);       /* 128,256 */
struct phrase value_text(double k_or_p);      /* 8,000 or 0.95 */
struct phrase time_text(double microseconds); /* 3.21 µs, 1,620 µs */
struct phrase ratio_text(double ratio);       /* 2.93×, 12.5× */
struct phrase percent_text(double fraction);  /* 2.4%, 35% */

#endif
