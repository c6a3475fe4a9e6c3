//! Numbered lists that start past 1.
//!
//! The API cannot set a starting number. A list that counts on from the one before can still join that one.

#[derive(Default)]
pub struct Numbering {
    /// The id and next number of the last outermost list, while another can join it.
    open: Option<(usize, usize)>,
    /// How many lists lose their starting number.
    pub renumbered: usize,
}

impl Numbering {
    /// Gives the id for the items of a list: its own, or that of the list that it continues.
    pub fn begin(&mut self, own: usize, start: usize, items: usize, is_outermost: bool) -> usize {
        let continued = self.open.filter(|(_, next)| is_outermost && *next == start && start != 1);
        if continued.is_none() && start != 1 {
            self.renumbered += 1;
        }
        let id = continued.map_or(own, |(id, _)| id);
        if is_outermost {
            self.open = Some((id, start.saturating_add(items)));
        }
        id
    }

    /// Notes something that no list can reach across.
    pub fn interrupt(&mut self) {
        self.open = None;
    }
}
