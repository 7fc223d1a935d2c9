#include "logger.h"

static int16_t median(const int16_t* values, int count) {
  int16_t sorted[kWindow];
  for (int i = 0; i < count; ++i) {
    int at = i;
    for (; at > 0 && sorted[at - 1] > values[i]; --at) sorted[at] = sorted[at - 1];
    sorted[at] = values[i];
  }
  return sorted[count / 2];
}

int16_t filter_next(Filter* filter, int16_t reading) {
  for (int i = kWindow - 1; i > 0; --i) filter->window[i] = filter->window[i - 1];
  filter->window[0] = reading;
  if (filter->count == 0) filter->average = reading * 16;
  if (filter->count < kWindow) ++filter->count;
  filter->average += (median(filter->window, filter->count) * 16 - filter->average) / 4;
  return (int16_t)(filter->average / 16);
}
