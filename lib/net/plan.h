/* What oj-judge would send, without sending it. */
#ifndef OJ_NET_PLAN_H
#define OJ_NET_PLAN_H

#include "net/judge.h"

/* Writes each request that the cache cannot answer if `print_requests`, else one record of totals.
 */
Status plan_run(const JudgeOptions *options, FlowOptions *flow, bool print_requests,
                Operands files);

#endif
