package budget

// processCapacity finds nothing to share: Windows limits neither addresses nor handles.
func processCapacity() Amount {
	return Amount{Heap: Unlimited, AddressSpace: Unlimited, Descriptors: Unlimited}
}
