#ifndef OPTGYM_EXAMPLES_FIRMWARE_LOGGER_H_
#define OPTGYM_EXAMPLES_FIRMWARE_LOGGER_H_

#include <stdint.h>

enum { kWindow = 5, kReadings = 16, kLongestFrame = 2 * (3 + 3 * kReadings) + 1 };

typedef struct {
  int16_t window[kWindow];
  int32_t average;
  uint8_t count;
} Filter;

/* Drops spikes, and then smooths. */
int16_t filter_next(Filter* filter, int16_t reading);

/* Gives the frame's length. */
int pack_frame(uint8_t number, const int16_t* readings, uint8_t* frame);

#endif
