package node

import (
	"os"
	"strings"
)

// machineID is equal for all nodes that one power cut would stop. Containers have host names of
// their own but share a kernel, so on Linux it is the id of the kernel's boot.
func machineID(hostname string) string {
	if boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id"); err == nil {
		return strings.TrimSpace(string(boot))
	}
	return hostname
}
