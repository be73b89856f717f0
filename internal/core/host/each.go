package host

// Each runs step for 0 to n-1, one at a time, and then done. A step ends by calling next,
// either before it returns or from a later input; the stack does not grow in either case.
func Each(n int, step func(i int, next func()), done func()) {
	if n == 0 { // as in every idle fetch, which then allocates nothing here
		done()
		return
	}
	i, looping, ended := 0, false, false
	var next func()
	next = func() {
		if looping {
			ended = true
			return
		}
		looping = true
		for i < n {
			ended = false
			i++
			step(i-1, next)
			if !ended {
				looping = false
				return
			}
		}
		done()
	}
	next()
}
