package site

// Asset gives the address of one of the site's files, such as style.css, for a page that is
// served beside it. It is empty if this build lacks the file.
func (s *site) Asset(name string) string {
	if path, has := s.assets[name]; has {
		return s.address(path)
	}
	return ""
}

// Lesson gives the address of a lesson and its title in a language, or nothing if there is no such lesson.
func (s *site) Lesson(id, language string) (address, title string) {
	for _, lesson := range s.lessons {
		if lesson.ID == id {
			return s.address(lessonPath(lesson)), lesson.Title[language]
		}
	}
	return "", ""
}
