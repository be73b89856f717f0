package producers

// queue links entries through their own fields, so that moving one allocates nothing.
type queue struct {
	first, last *entry
	len         int
}

func (q *queue) push(e *entry) {
	if e.previous, e.next = q.last, nil; q.last == nil {
		q.first = e
	} else {
		q.last.next = e
	}
	q.last = e
	q.len++
}

func (q *queue) remove(e *entry) {
	if e.previous == nil {
		q.first = e.next
	} else {
		e.previous.next = e.next
	}
	if e.next == nil {
		q.last = e.previous
	} else {
		e.next.previous = e.previous
	}
	q.len--
}

// all allows the entry at hand to be removed.
func (q *queue) all(yield func(*entry) bool) {
	for e := q.first; e != nil && yield(e); {
		e = e.next
	}
}
