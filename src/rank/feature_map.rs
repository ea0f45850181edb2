//! A map keyed by feature index: an array for low indices and a hash map for the rest.

use rustc_hash::FxHashMap;

/// Indices below this limit are stored in the array, which bounds it to tens of megabytes.
const ARRAY_LIMIT: usize = 1 << 21;

/// A value for every feature index; unset entries hold the default.
#[derive(Clone, Default)]
pub(super) struct FeatureMap<T> {
    low: Vec<T>,
    high: FxHashMap<u32, T>,
}

impl<T: Copy + Default + PartialEq> FeatureMap<T> {
    #[inline]
    pub fn get(&self, index: u32) -> T {
        match self.low.get(index as usize) {
            Some(&value) => value,
            None if self.high.is_empty() => T::default(),
            None => self.high.get(&index).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let slot = index as usize;
        if slot < self.low.len() { &mut self.low[slot] } else { self.insert_default(index) }
    }

    /// The slow path of [`Self::get_mut`], for an `index` beyond the array's length.
    #[inline(never)]
    fn insert_default(&mut self, index: u32) -> &mut T {
        let slot = index as usize;
        if slot >= ARRAY_LIMIT {
            return self.high.entry(index).or_default();
        }
        self.low.resize(slot + 1, T::default());
        &mut self.low[slot]
    }

    /// An upper bound on the number of entries that differ from the default.
    pub fn count_slots(&self) -> usize {
        self.low.len() + self.high.len()
    }

    /// An empty map whose array need not grow to store the indices of this one.
    pub fn create_with_same_slots<U: Copy + Default>(&self) -> FeatureMap<U> {
        FeatureMap { low: vec![U::default(); self.low.len()], high: FxHashMap::default() }
    }

    /// The entries that differ from the default, by ascending index.
    pub fn into_sorted(self) -> impl Iterator<Item = (u32, T)> {
        let mut high: Vec<_> = self.high.into_iter().collect();
        high.sort_unstable_by_key(|&(index, _)| index);
        (0..).zip(self.low).chain(high).filter(|(_, value)| *value != T::default())
    }
}

impl<T: Copy + Default + PartialEq> FromIterator<(u32, T)> for FeatureMap<T> {
    fn from_iter<I: IntoIterator<Item = (u32, T)>>(entries: I) -> Self {
        let mut map = Self::default();
        for (index, value) in entries {
            *map.get_mut(index) = value;
        }
        map
    }
}
