#include "tools/lib/support/cluster.h"

const Cluster *cluster;
