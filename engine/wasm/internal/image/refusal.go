package image

// ForgetRefusal makes [Memory.Refused] tell only of requests from now on.
func (m *Memory) ForgetRefusal() { m.refused = false }
