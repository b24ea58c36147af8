/* The figures of a `calibration` record. */
#ifndef OJ_RUN_CALIBRATION_H
#define OJ_RUN_CALIBRATION_H

#include "run/panel.h"

/* Adds a record for each of the panel's groups. `fit` is NULL where nothing was fitted. */
void calibration_put(Buf *out, const Panel *panel, const Fit *fit);

#endif
