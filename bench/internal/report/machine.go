package report

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
)

// Machine is where a result was measured, and with what build.
type Machine struct {
	CPU    string `json:"cpu"`
	Cores  int    `json:"cores"`
	Memory int64  `json:"memoryBytes,omitempty"`
	OS     string `json:"os"`
	Kernel string `json:"kernel,omitempty"`
	Arch   string `json:"arch"`
	Go     string `json:"go"`
	Build  string `json:"build"`

	// Load is the one-minute load average at the start, on Linux.
	Load float64 `json:"load,omitempty"`
}

// ThisMachine leaves empty what the OS does not tell.
func ThisMachine() Machine {
	m := Machine{Cores: runtime.GOMAXPROCS(0), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version(), Build: "(devel)"}
	if info, ok := debug.ReadBuildInfo(); ok {
		m.Build = cmp.Or(info.Main.Version, m.Build)
	}
	switch runtime.GOOS {
	case "linux":
		m.CPU, m.Kernel = procValue("cpuinfo", "model name"), procValue("sys/kernel/osrelease", "")
		_, _ = fmt.Sscan(procValue("loadavg", ""), &m.Load)
		_, _ = fmt.Sscan(procValue("meminfo", "MemTotal"), &m.Memory)
		m.Memory <<= 10
	case "darwin":
		m.CPU, m.Kernel = sysctl("machdep.cpu.brand_string"), sysctl("kern.osrelease")
		m.Memory, _ = strconv.ParseInt(sysctl("hw.memsize"), 10, 64)
	case "windows":
		m.CPU = os.Getenv("PROCESSOR_IDENTIFIER")
	}
	m.CPU = cmp.Or(m.CPU, "unknown processor")
	m.Kernel, _, _ = strings.Cut(m.Kernel, "-") // the rest can name the host
	return m
}

// procValue returns the rest of the first line that starts with name.
func procValue(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, name); ok {
			return strings.Trim(value, ": \t\n")
		}
	}
	return ""
}

func sysctl(name string) string {
	value, _ := exec.Command("sysctl", "-n", name).Output()
	return strings.TrimSpace(string(value))
}

// String describes the hardware and the system.
func (m Machine) String() string {
	text := fmt.Sprintf("%s, %d cores", m.CPU, m.Cores)
	if m.Memory > 0 {
		text += fmt.Sprintf(", %.0f GiB", float64(m.Memory)/(1<<30))
	}
	return strings.TrimSpace(fmt.Sprintf("%s, %s/%s %s", text, m.OS, m.Arch, m.Kernel))
}
