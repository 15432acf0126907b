package action

// unapproved pairs the asks that amount to a hard block when nobody approved them.
var unapproved = [...]struct{ asked, refused Name }{
	{EnvFileModify, EnvFileModifyUnauthorized},
	{SSHKeyCreate, SSHKeyCreateUnapproved},
}

// Unapproved returns the name under which a refused ask is logged. For most, that is its own.
func (n Name) Unapproved() Name {
	for _, pair := range unapproved {
		if n == pair.asked {
			return pair.refused
		}
	}
	return n
}

// Asked undoes Unapproved.
func (n Name) Asked() Name {
	for _, pair := range unapproved {
		if n == pair.refused {
			return pair.asked
		}
	}
	return n
}
