import { addBusinessDays } from 'date-fns/addBusinessDays';
import { format } from 'date-fns/format';
import { intlFormatDistance } from 'date-fns/intlFormatDistance';
import { de } from 'date-fns/locale/de';
const day = new Date(2024, 1, 28);
console.log(format(addBusinessDays(day, 5), 'PPPP', { locale: de }), intlFormatDistance(day, new Date(2024, 5, 1), { locale: 'en' }));
